//! Calls into the isolated world.

use std::collections::HashMap;

use futures::future::try_join_all;
use serde_json::Value;
use tabwire_cdp_wire::{
    client::SessionId,
    protocol::{dom, page, runtime},
};
use tabwire_snapshot::{DocumentId, NodeKey};

use super::console;
use crate::{
    driver::{
        cdp::{
            client::Cdp,
            failures::unless_gone,
            state::{Context, FrameRoute},
        },
        script::{Argument, Handle, NAMESPACE},
        traits::Driver,
    },
    types::{Code, Error, Result, TabId},
};

pub(crate) const WORLD: &str = "tabwire";
pub(crate) const OBJECT_GROUP: &str = "tabwire";

impl Cdp {
    pub(crate) fn frame_route(&self, tab: TabId, document: DocumentId) -> Option<FrameRoute> {
        let routes = self.shared.routes.lock();
        let route = routes.tabs.get(&tab)?;
        self.state().tab(tab, |tab| route.frames.get(&tab.frame_of(document)?.id).cloned())?
    }

    /// Records that a session holds remote objects, which `release` has to free.
    pub(crate) fn keep_objects_in(&self, tab: TabId, session: &SessionId) {
        if let Some(route) = self.shared.routes.lock().tabs.get_mut(&tab) {
            route.sessions_with_objects.insert(session.clone());
        }
    }

    pub(crate) async fn call_helper(
        &self,
        tab: TabId,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<Value>> {
        let Some((session, world)) = self.isolated_world(tab, document).await? else { return Ok(None) };
        self.keep_objects_in(tab, &session);
        let arguments = try_join_all(arguments.into_iter().map(async |argument| match argument {
            Argument::Value(value) => Ok::<_, Error>(Some(runtime::CallArgument::new().value(value))),
            Argument::Node(node) => {
                let object = self.object_for(tab, &session, &world, node).await?;
                Ok(object.map(|object| runtime::CallArgument::new().object_id(object)))
            }
        }));
        let Some(arguments) = arguments.await?.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        // Deep serialization gives the elements in a result as node ids, with no further round trip.
        let deep = runtime::SerializationOptions::new(runtime::SerializationOptionsSerialization::Deep);
        let call = runtime::CallFunctionOn::new(format!(
            "(...given) => {{ if (!{NAMESPACE}) throw null; return {NAMESPACE}.{function}(...given) }}"
        ))
        .unique_context_id(&world.unique)
        .arguments(arguments)
        .await_promise(true)
        .object_group(OBJECT_GROUP)
        .serialization_options(deep);
        let mut reply = self.connection.send(Some(&session), &call).await;
        // A document that loaded while we were disconnected has our isolated world but not our script. The wrapper
        // above throws `null` in that case, so we install the script and retry.
        let thrown = reply.as_ref().ok().and_then(|reply| reply.exception_details.as_ref()?.exception.as_ref());
        if thrown.is_some_and(|thrown| thrown.subtype == Some(runtime::RemoteObjectSubtype::Null)) {
            self.install(&session, &world);
            reply = self.connection.send(Some(&session), &call).await;
        }
        let Some(reply) = unless_gone::<runtime::CallFunctionOn>(reply)? else { return Ok(None) };
        if let Some(details) = reply.exception_details {
            let thrown = details.exception.as_ref().map_or(details.text, console::words);
            return Err(Error::new(Code::Internal, format!("the page-side {function} failed: {thrown}")));
        }
        let Some(deep) = reply.result.deep_serialized_value else { return Ok(Some(Value::Null)) };
        let described = Described { kind: deep.kind, value: deep.value, weak_local_object_reference: None };
        Ok(Some(described.into_json(&mut HashMap::new())))
    }

    pub(crate) async fn isolated_world(
        &self,
        tab: TabId,
        document: DocumentId,
    ) -> Result<Option<(SessionId, Context)>> {
        let Some(route) = self.frame_route(tab, document) else { return Ok(None) };
        if let Some(world) = route.isolated {
            return Ok(Some((route.session, world)));
        }
        // Either the document has run no script and so has no execution contexts yet, or the event that announces ours
        // has not arrived. Asking for the world covers both cases.
        let frame = self.state().tab(tab, |tab| tab.frame_of(document).map(|frame| frame.id.clone())).flatten();
        let create = page::CreateIsolatedWorld::new(frame.unwrap_or_default()).world_name(WORLD);
        unless_gone::<page::CreateIsolatedWorld>(self.connection.send(Some(&route.session), &create).await)?;
        let Some(FrameRoute { session, isolated: Some(world), .. }) = self.frame_route(tab, document) else {
            return Ok(None);
        };
        self.install(&session, &world);
        Ok(Some((session, world)))
    }

    fn install(&self, session: &SessionId, world: &Context) {
        let install = runtime::Evaluate::new(&self.shared.scripts.isolated).unique_context_id(&world.unique);
        drop(self.connection.send(Some(session), &install));
    }

    pub(crate) async fn hold_node(&self, tab: TabId, node: NodeKey) {
        if let Some(FrameRoute { session, isolated: Some(world), .. }) = self.frame_route(tab, node.document) {
            self.keep_objects_in(tab, &session);
            drop(self.object_for(tab, &session, &world, node).await);
        }
    }

    async fn object_for(
        &self,
        tab: TabId,
        session: &SessionId,
        world: &Context,
        node: NodeKey,
    ) -> Result<Option<String>> {
        let known = self.shared.routes.lock().tabs.get(&tab).and_then(|route| route.objects.get(&node).cloned());
        if known.is_some() {
            return Ok(known);
        }
        let object = self.resolve(session, world, node).await?;
        if let (Some(object), Some(route)) = (&object, self.shared.routes.lock().tabs.get_mut(&tab)) {
            route.objects.insert(node, object.clone());
        }
        Ok(object)
    }

    pub(crate) async fn resolve(&self, session: &SessionId, world: &Context, node: NodeKey) -> Result<Option<String>> {
        let resolve = dom::ResolveNode::new()
            .backend_node_id(node.node)
            .execution_context_id(world.id)
            .object_group(OBJECT_GROUP);
        let reply = unless_gone::<dom::ResolveNode>(self.connection.send(Some(session), &resolve).await)?;
        Ok(reply.and_then(|reply| reply.object.object_id))
    }
}

/// A value in the protocol's deep serialization format. Only our own script's results use it, so nesting is shallow.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    #[serde(rename = "type")]
    kind: runtime::DeepSerializedValueKind,
    value: Option<Value>,
    weak_local_object_reference: Option<i64>,
}

impl Described {
    /// Converts the value to plain JSON. The protocol describes a repeated object only once, so `seen` keeps it for the
    /// later references.
    fn into_json(self, seen: &mut HashMap<i64, Value>) -> Value {
        use runtime::DeepSerializedValueKind as Kind;
        let Some(value) = self.value else {
            return self.weak_local_object_reference.and_then(|id| seen.get(&id).cloned()).unwrap_or_default();
        };
        let json = match self.kind {
            Kind::Node => value.get("backendNodeId").and_then(Value::as_i64).map(Handle::to_json).unwrap_or_default(),
            Kind::Array => {
                let items: Vec<Described> = serde_json::from_value(value).unwrap_or_default();
                items.into_iter().map(|item| item.into_json(seen)).collect()
            }
            Kind::Object => {
                let fields: Vec<(String, Described)> = serde_json::from_value(value).unwrap_or_default();
                fields.into_iter().map(|(name, field)| (name, field.into_json(seen))).collect()
            }
            // -0, NaN and the infinities come as text.
            Kind::Number if value.is_string() => 0.into(),
            _ => value,
        };
        if let Some(id) = self.weak_local_object_reference {
            seen.insert(id, json.clone());
        }
        json
    }
}
